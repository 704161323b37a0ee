"""MMPose's test script with the plugin loaded. See --help for its flags."""

from mmrgbtdog.mm.scripts import run_mmpose_tool

if __name__ == "__main__":
    run_mmpose_tool("test")
