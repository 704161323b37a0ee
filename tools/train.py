"""MMPose's train script with the plugin loaded. See --help for its flags."""

from mmrgbtdog.cli.options import importing_quickly

if __name__ == "__main__":
    with importing_quickly():
        from mmrgbtdog.mm.scripts import run_mmpose_tool
    run_mmpose_tool("train")
