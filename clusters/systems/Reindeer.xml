<!-- A 24-port switch. -->
<system format="1" name="Reindeer MTS2400 MTS2400-24" rate="4x SDR">
  <switch name="U1" ports="24" device="MT47396"/>
  <plug name="P[1-24]" at="U1:[1-24]"/>
</system>
