<!-- A 4-port switch. -->
<system format="1" name="MTS400" rate="4x SDR">
  <switch name="U1" ports="4" device="MT43132"/>
  <plug name="P[1-4]" at="U1:[1-4]"/>
</system>
