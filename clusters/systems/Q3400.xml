<!-- A 144-port XDR switch. Its four chips route as one. -->
<system format="1" name="Q3400" rate="4x XDR">
  <switch name="U1" ports="144"/>
  <plug name="P[1-144]" at="U1:[1-144]"/>
</system>
