"""Whether the code keeps the team's own rules, which the config lists under `require`."""
