<!-- A 96-port chassis of 8-port chips: eight leaf boards and four spine boards. -->
<system format="1" name="SiteChassis" rate="4x SDR">
  <board name="LEAF LEAF:4x">
    <switch name="U[1-7]" ports="8" device="MT43132"/>
    <plug name="P[1-12]" at="U[1-3]:[4-1]"/>
    <link from="U1:[5-8]" to="U[4-7]:4"/>
    <link from="U2:[5-8]" to="U[4-7]:3"/>
    <link from="U3:[5-8]" to="U[4-7]:2"/>
    <plug name="up[1-12]" at="U[4-7]:[5-7]"/>
  </board>

  <board name="SPINE SPINE:4x">
    <switch name="U[1-3]" ports="8" device="MT43132"/>
    <plug name="C[10,7,16,15,22,19,6,3]" at="U1:[1-8]"/>
    <plug name="C[11,8,17,14,23,20,5,2]" at="U2:[1-8]"/>
    <plug name="C[12,9,18,13,24,21,4,1]" at="U3:[1-8]"/>
  </board>

  <part name="leaf[1-8]" board="LEAF"/>
  <part name="spine[1-4]" board="SPINE"/>
  <plug name="L[1-8]/P[1-12]" at="leaf[1-8]:P[1-12]"/>

  <link from="leaf1:up[1-12]" to="spine2:C[1-3]   spine3:C[4-6]   spine1:C[7-9]   spine4:C[10-12]"/>
  <link from="leaf2:up[1-12]" to="spine4:C[1-3]   spine2:C[13-15] spine1:C[16-18] spine3:C[7-9]"/>
  <link from="leaf3:up[1-12]" to="spine3:C[19-21] spine4:C[22-24] spine1:C[13-15] spine2:C[16-18]"/>
  <link from="leaf4:up[1-12]" to="spine1:C[21-19] spine4:C[4-6]   spine3:C[22-24] spine2:C[10-12]"/>
  <link from="leaf5:up[1-12]" to="spine4:C[19-21] spine1:C[4-6]   spine2:C[24-22] spine3:C[10-12]"/>
  <link from="leaf6:up[1-12]" to="spine2:C[21-19] spine1:C[22-24] spine4:C[15-13] spine3:C[16-18]"/>
  <link from="leaf7:up[1-12]" to="spine1:C[1-3]   spine3:C[13-15] spine4:C[16-18] spine2:C[9-7]"/>
  <link from="leaf8:up[1-12]" to="spine3:C[1-3]   spine2:C[4-6]   spine4:C[7-9]   spine1:C[10-12]"/>
</system>
