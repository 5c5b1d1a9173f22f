"""One package a paper, and the types that define one."""
