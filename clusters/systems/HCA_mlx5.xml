<!-- The same server, with its adapters named as Linux names them, from mlx5_0. -->
<system format="1" name="HCA_mlx5_{n}">
  <adapter name="mlx5_[0-{n-1}]" ports="2"/>
  <plug name="mlx5_[0-{n-1}]/P[1-2]" at="mlx5_[0-{n-1}]:[1-2]"/>
</system>
