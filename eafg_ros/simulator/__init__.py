"""A simulated robot behind the interfaces of a real one."""
