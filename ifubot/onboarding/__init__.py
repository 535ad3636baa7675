"""Getting started: the demo, setting a fork up, and checking the set-up."""
