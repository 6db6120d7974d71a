<!-- A 40-port HDR switch, not split. -->
<system format="1" name="MQM8700 QM8700 MQM8790" rate="4x HDR">
  <switch name="U1" ports="40" device="MT54000"/>
  <plug name="P[1-40]" at="U1:[1-40]"/>
</system>
