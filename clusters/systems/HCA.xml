<!-- A server with n adapters of two ports each, such as HCA_8. Its plugs suit any rate. -->
<system format="1" name="HCA_{n}">
  <adapter name="U[1-{n}]" ports="2"/>
  <plug name="U[1-{n}]/P[1-2]" at="U[1-{n}]:[1-2]"/>
</system>
