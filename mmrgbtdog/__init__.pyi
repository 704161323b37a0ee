# The public names. `__init__.py` imports each from here when it is first asked for.
# A function is a verb and a noun, so that none can collide with a subpackage.

from mmrgbtdog.depth.night import analyse_night as analyse_night
from mmrgbtdog.errors import InputError as InputError
from mmrgbtdog.errors import OutOfMemoryError as OutOfMemoryError
from mmrgbtdog.fit.motion import Motion as Motion
from mmrgbtdog.fit.motion import fit_motion as fit_motion
from mmrgbtdog.fit.motion import read_motion as read_motion
from mmrgbtdog.fit.photos import fit_photos as fit_photos
from mmrgbtdog.fit.result import read_fit as read_fit
from mmrgbtdog.fit.videos import fit_videos as fit_videos
from mmrgbtdog.gait.measures import measure_gait as measure_gait
from mmrgbtdog.io.labels.any_format import read_labels as read_labels
from mmrgbtdog.io.segments import read_segments as read_segments
from mmrgbtdog.io.video_masks import PartMasks as PartMasks
from mmrgbtdog.io.video_tracks import read_tracks as read_tracks
from mmrgbtdog.label.frames import pick_frames as pick_frames
from mmrgbtdog.mm.export import export_model as export_model
from mmrgbtdog.mm.fine_tuning import train_model as train_model
from mmrgbtdog.predict.dog import Dog as Dog
from mmrgbtdog.predict.dog import Dogs as Dogs
from mmrgbtdog.predict.files import predict_files as predict_files
from mmrgbtdog.predict.predictor import Predictor as Predictor
from mmrgbtdog.predict.videos import track_video as track_video
from mmrgbtdog.report.compare.make import compare_results as compare_results
from mmrgbtdog.report.editor.make import write_pens_editor as write_pens_editor
from mmrgbtdog.report.gait.make import analyse_gait as analyse_gait
from mmrgbtdog.report.gait.summary import read_gait as read_gait
from mmrgbtdog.report.make import make_report as make_report
from mmrgbtdog.report.summary import read_summary as read_summary
from mmrgbtdog.shard import Shard as Shard
from mmrgbtdog.synth.kennel.nights.writer import synth_night as synth_night
from mmrgbtdog.synth.kennel.recording import synth_kennel as synth_kennel
from mmrgbtdog.synth.mesh import write_mesh as write_mesh
from mmrgbtdog.synth.photos.demo import write_demo as write_demo
from mmrgbtdog.synth.photos.folder import write_synth_photos as write_synth_photos
from mmrgbtdog.welfare.floor import Floor as Floor
from mmrgbtdog.welfare.settings import Settings as Settings

__version__: str
