<!-- A 36-port EDR switch. -->
<system format="1" name="MSB7700 SB7700 MSB7790" rate="4x EDR">
  <switch name="U1" ports="36" device="MT52000"/>
  <plug name="P[1-36]" at="U1:[1-36]"/>
</system>
