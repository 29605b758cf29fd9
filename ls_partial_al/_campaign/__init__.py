"""The campaign: one loop, driven alike by people in Label Studio and by the simulator."""
