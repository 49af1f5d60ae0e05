"""Checks of a live robot against its file. They listen, and command nothing."""
