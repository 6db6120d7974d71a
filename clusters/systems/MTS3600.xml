<!-- A 36-port QDR switch. -->
<system format="1" name="MTS3600 Shark" rate="4x QDR">
  <switch name="U1" ports="36" device="MT48436"/>
  <plug name="P[1-36]" at="U1:[1-36]"/>
</system>
