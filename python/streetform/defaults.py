"""The default settings. They stand apart from `Settings` so that `--help` imports nothing heavy."""

VOXEL_SIZE = 0.15
UP = "z"
SEED = 0
FRAME_RATE = 10  # Hz, for frames without a time
TILE_SIZE = 512  # voxels
MODEL_NAME = "model.zarr"  # in an output folder
