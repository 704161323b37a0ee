import numpy as np
import pytest
from PIL import Image

from mmrgbtdog.errors import InputError
from mmrgbtdog.io import images
from mmrgbtdog.io.images import as_rgb, find_photos, photo_size, read_photo

GREY = np.repeat(np.linspace(20, 230, 48, dtype=np.uint8)[None], 32, axis=0)


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("grey.png", Image.fromarray(GREY)),
        ("alpha.png", Image.fromarray(GREY).convert("RGBA")),
        ("palette.png", Image.fromarray(GREY).convert("P")),
        ("cmyk.jpg", Image.fromarray(GREY).convert("CMYK")),
        ("deep.png", Image.fromarray(GREY.astype(np.uint16) * 257)),
        ("deep.tiff", Image.fromarray(GREY.astype(np.uint16) * 257)),
        ("web.avif", Image.fromarray(GREY).convert("RGB")),
        ("phone.HEIC", Image.fromarray(GREY).convert("RGB")),
        ("собака 犬.JPG", Image.fromarray(GREY)),
    ],
)
def test_every_kind_of_photo_reads_alike(tmp_path, name, image):
    image.save(tmp_path / name, quality=95)
    assert find_photos(tmp_path) == [tmp_path / name]
    assert np.abs(read_photo(tmp_path / name).astype(int) - GREY[..., None]).max() <= 4


def test_every_kind_of_picture_in_memory_reads_alike():
    grey = Image.fromarray(GREY)
    modes = [grey.convert(mode) for mode in ("I", "I;16", "F", "HSV")] + [grey.convert("LA").convert("La")]
    for picture in (*modes, GREY, GREY[..., None], np.array(grey.convert("RGBA"))):
        np.testing.assert_array_equal(as_rgb(picture), np.dstack([GREY] * 3))


@pytest.mark.parametrize("suffix", ["jpg", "tiff", "webp", "heic"])
def test_exif_rotation_is_applied(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    path = tmp_path / f"turned.{suffix}"
    Image.fromarray(np.rot90(GREY)).convert("RGB").save(path, exif=exif.tobytes(), quality=95)
    assert photo_size(path) == (48, 32)
    assert np.abs(read_photo(path)[..., 0].astype(int) - GREY).max() <= 4


@pytest.mark.parametrize("suffix", ["jpg", "png"])
def test_a_truncated_photo_is_refused(tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)).save(path)
    path.write_bytes(path.read_bytes()[:1500])
    with pytest.raises(InputError, match=r"cut\..*truncated"):
        read_photo(path)


def test_a_photo_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_PIXELS", 1000)
    Image.fromarray(GREY).save(tmp_path / "big.png")
    with pytest.raises(InputError, match="megapixels"):
        read_photo(tmp_path / "big.png")


def test_linked_folders_are_searched_and_links_back_up_are_not(tmp_path):
    for name in ("photos/a.png", "photos/.hidden/b.png", "elsewhere/c.png", "beside.png"):
        images.write_photo(tmp_path / name, GREY)
    photos = tmp_path / "photos"
    (photos / "more").symlink_to(tmp_path / "elsewhere")
    (photos / "up").symlink_to(tmp_path)
    (tmp_path / "elsewhere" / "back").symlink_to(photos)
    assert find_photos(photos) == [photos / "a.png", photos / "more" / "c.png"]


def test_any_failure_to_decode_names_the_photo(tmp_path):
    images.write_photo(tmp_path / "a.png", GREY)
    with pytest.raises(InputError, match=r"a\.png: cannot be read"), images.open_image(tmp_path / "a.png"):
        raise TypeError("as Pillow does for some damaged EXIF tags")


def test_a_tiff_of_fractions_is_not_black(tmp_path):
    Image.fromarray(GREY / np.float32(255)).save(tmp_path / "float.tiff")
    np.testing.assert_array_equal(read_photo(tmp_path / "float.tiff")[..., 0], GREY)


def test_postscript_under_a_photos_name_is_not_run(tmp_path):
    Image.fromarray(GREY).save(tmp_path / "a.jpg", "EPS")
    with pytest.raises(InputError, match="not an image"):
        read_photo(tmp_path / "a.jpg")
