<?xml version="1.0"?>
<!-- A made-up robot of boxes: a round base, a mast, and an arm of six joints with sliding fingers. -->
<robot name="porter" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="shoulder_height" default="1.05"/>
  <xacro:property name="height" value="$(arg shoulder_height)"/>

  <xacro:macro name="block" params="name size at">
    <link name="${name}">
      <visual><origin xyz="${at}"/><geometry><box size="${size}"/></geometry></visual>
      <collision><origin xyz="${at}"/><geometry><box size="${size}"/></geometry></collision>
    </link>
  </xacro:macro>

  <xacro:macro name="segment" params="name parent start axis limit size at">
    <xacro:block name="${name}_link" size="${size}" at="${at}"/>
    <joint name="${name}" type="revolute">
      <parent link="${parent}"/><child link="${name}_link"/><origin xyz="${start}"/><axis xyz="${axis}"/>
      <limit lower="${-limit}" upper="${limit}" velocity="2" effort="50"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="finger" params="name side">
    <xacro:block name="${name}_link" size="0.07 0.01 0.02" at="0.035 ${side * 0.005} 0"/>
    <joint name="${name}" type="prismatic">
      <parent link="twist_link"/><child link="${name}_link"/><origin xyz="0.06 0 0"/><axis xyz="0 ${side} 0"/>
      <limit lower="0" upper="0.045" velocity="0.05" effort="20"/>
      <xacro:if value="${side == -1}"><mimic joint="left_finger"/></xacro:if>
    </joint>
  </xacro:macro>

  <link name="base_link">
    <visual><origin xyz="0 0 0.16"/><geometry><cylinder radius="0.27" length="0.3"/></geometry></visual>
    <collision><origin xyz="0 0 0.16"/><geometry><cylinder radius="0.27" length="0.3"/></geometry></collision>
  </link>
  <xacro:block name="column" size="0.1 0.1 ${height - 0.37}" at="0.05 0 ${(height + 0.25) / 2}"/>
  <joint name="column_joint" type="fixed"><parent link="base_link"/><child link="column"/></joint>
  <xacro:block name="mast" size="0.04 0.04 1.45" at="-0.2 0 1.035"/>
  <joint name="mast_joint" type="fixed"><parent link="base_link"/><child link="mast"/></joint>
  <xacro:block name="boom" size="0.18 0.04 0.04" at="-0.09 0 1.74"/>
  <joint name="boom_joint" type="fixed"><parent link="mast"/><child link="boom"/></joint>

  <xacro:segment name="pan" parent="column" start="0.05 0 ${height}" axis="0 0 1" limit="2.6" size="0.1 0.1 0.1" at="0 0 0"/>
  <xacro:segment name="lift" parent="pan_link" start="0.08 0 0" axis="0 1 0" limit="1.8" size="0.36 0.06 0.06" at="0.21 0 0"/>
  <xacro:segment name="elbow" parent="lift_link" start="0.42 0 0" axis="0 1 0" limit="2.8" size="0.16 0.05 0.05" at="0.1 0 0"/>
  <xacro:segment name="roll" parent="elbow_link" start="0.26 0 0" axis="1 0 0" limit="6.2" size="0.13 0.04 0.04" at="0.065 0 0"/>
  <xacro:segment name="flex" parent="roll_link" start="0.16 0 0" axis="0 1 0" limit="2.1" size="0.05 0.04 0.04" at="0.035 0 0"/>
  <xacro:segment name="twist" parent="flex_link" start="0.06 0 0" axis="1 0 0" limit="6.2" size="0.06 0.11 0.04" at="0.03 0 0"/>
  <xacro:finger name="left_finger" side="1"/>
  <xacro:finger name="right_finger" side="-1"/>
</robot>
