<!-- A 64-port NDR switch, not split. -->
<system format="1" name="MQM9700 QM9700 MQM9790" rate="4x NDR">
  <switch name="U1" ports="64" device="MT54002"/>
  <plug name="P[1-64]" at="U1:[1-64]"/>
</system>
