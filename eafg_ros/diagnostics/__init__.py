"""`eafg doctor`'s checks of a live robot against its file. They only subscribe, and command nothing."""
