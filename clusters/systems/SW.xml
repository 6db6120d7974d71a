<!-- Any switch of one chip, such as SW_36. Its plugs suit any rate. -->
<system format="1" name="SW_{n}">
  <switch name="U1" ports="{n}"/>
  <plug name="P[1-{n}]" at="U1:[1-{n}]"/>
</system>
