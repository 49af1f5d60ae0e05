"""Feasibility gates: the port, the paper's gate and the audited one."""
