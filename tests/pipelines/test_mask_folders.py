import io
import json

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import uuct_sim
from tests.annotation.drawn import draw, row
from tests.helpers import contents
from uuct_sim import UuctError
from uuct_sim.pipelines import masks as mask_pipeline
from uuct_sim.storage import decoding, images, mask_files

SHAPE, PERSON, SCENERY = (160, 400), (153, 108, 6), (55, 181, 57)
MASKS = [draw(row(1, 4, 20 + 3 * n, 60) | row(9, 2, 340, 20), SHAPE).astype(np.uint8) for n in range(12)]
BOXES = [(20 + 3 * n, 60, 72 + 3 * n, 90) for n in range(12)]


def save(folder, convert=Image.fromarray, name="{}.png", masks=MASKS, **options):
    folder.mkdir(exist_ok=True)
    for number, mask in enumerate(masks, 1):
        convert(mask).save(folder / name.format(number), **options)
    return folder


def annotate(folder, **options):
    return uuct_sim.annotate(folder, folder.with_name("labels"), progress=False, **options)[0]


def description(labels):
    return json.loads((labels.path / "labels.json").read_text())


def in_colour(mask):
    return Image.fromarray(np.where(mask[..., None] > 0, PERSON, SCENERY).astype(np.uint8))


def with_alpha(mask):
    image = in_colour(mask)
    image.putalpha(Image.fromarray(np.random.default_rng(0).integers(0, 256, SHAPE, np.uint8)))
    return image


def with_palette(mask):
    image = Image.fromarray(mask)
    image.putpalette(np.random.default_rng(0).integers(0, 256, 768, np.uint8).tobytes())
    return image


KINDS = {
    "grey": (Image.fromarray, "each"),
    "palette": (with_palette, "each"),
    "16-bit": (lambda mask: Image.fromarray(mask.astype(np.uint16) * 1000), "each"),
    "black and white": (lambda mask: Image.fromarray(255 * mask.clip(0, 1)), "shared"),
    "black and white in a palette": (lambda mask: with_palette(255 * mask.clip(0, 1)), "shared"),
    "1-bit": (lambda mask: Image.fromarray(mask > 0), "shared"),
    "grey saved as RGB": (lambda mask: Image.fromarray(255 * mask.clip(0, 1)).convert("RGB"), "shared"),
    "RGB": (in_colour, "shared"),
    "RGBA": (with_alpha, "shared"),
    "colours in a palette": (lambda mask: in_colour(mask).quantize(2), "shared"),
}
UNSAVEABLE = {
    ("16-bit", "bmp"),
    ("palette", "ppm"),
    ("colours in a palette", "ppm"),
    ("black and white in a palette", "ppm"),
}


@pytest.mark.parametrize(
    ("kind", "suffix"),
    [(kind, suffix) for kind in KINDS for suffix in ("png", "ppm", "bmp", "TIFF") if (kind, suffix) not in UNSAVEABLE],
)
def test_every_kind_of_mask_gives_the_same_boxes(tmp_path, kind, suffix):
    convert, segmentation = KINDS[kind]
    colours = [PERSON] if kind in ("RGB", "RGBA", "colours in a palette") else []
    labels = annotate(save(tmp_path / "masks", convert, "frame_{}." + suffix), colors=colours)
    assert labels.boxes == BOXES
    assert description(labels)["segmentation"] == segmentation


def test_a_sequences_masks_give_its_very_labels(captured, tmp_path):
    uuct_sim.annotate(captured.path / "seg", tmp_path / "masks", progress=False)
    uuct_sim.annotate(captured.path, tmp_path / "whole", progress=False)
    for name in ("groundtruth_rect.txt", "people.csv", "groups.csv"):
        assert {(folder / name).read_bytes() for folder in (captured.path, *tmp_path.iterdir())} == {
            (captured.path / name).read_bytes()
        }


@pytest.mark.parametrize(
    "name",
    [
        lambda n: f"{'Frame' if n % 2 else 'FRAME'}_{n}.{'PNG' if n % 3 else 'png'}",
        lambda n: f"кадр 帧 é {n - 1}.png",
        lambda n: f"{n}.png".translate(str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")),
        lambda n: f"cam2_{5 * n}_v1.png",
        lambda n: f"img_{1726962106110 + 33 * n + n * n % 5}.png",
        lambda n: f"{chr(96 + n)}.png",
    ],
    ids=["letter case", "other scripts", "other digits", "every fifth", "time stamps", "letters"],
)
def test_frames_are_in_natural_order_among_litter(tmp_path, name):
    folder = save(tmp_path / "masks", name="old-{}.png")
    for number in range(1, 13):
        (folder / f"old-{number}.png").rename(folder / name(number))
    for litter in ("Thumbs.db", ".DS_Store", "._frame_1.png", "notes.txt", "overview.jpg"):
        (folder / litter).write_text("litter")
    labels = annotate(folder)
    assert labels.boxes == BOXES
    assert description(labels)["masks"] == [name(number) for number in range(1, 13)]


def test_ids_are_recognised_though_most_frames_show_one_person(tmp_path):
    masks = [draw({3: (20, 20)} | ({4: (30, 20)} if n == 1 else {}), SHAPE) for n in range(40)]
    labels = annotate(save(tmp_path / "masks", masks=masks))
    assert pd.read_csv(labels.path / "people.csv")["id"].tolist()[:4] == [3, 3, 4, 3]


def test_several_colours_are_people_only_if_each_is_one_person(tmp_path):
    colours = np.random.default_rng(1).integers(1, 256, (11, 3), np.uint8) * (np.arange(11) > 0)[:, None].astype(
        np.uint8
    )
    each = annotate(
        save(tmp_path / "masks", lambda mask: Image.fromarray(colours[mask])), colors=colours[[1, 2, 3, 4, 9, 10]]
    )
    assert (each.boxes, description(each)["segmentation"]) == (BOXES, "each")
    odd_and_even = save(tmp_path / "masks", lambda mask: Image.fromarray(colours[np.where(mask > 0, 1 + mask % 2, 0)]))
    kinds = annotate(odd_and_even, colors=colours[1:3])
    assert (kinds.boxes, description(kinds)["segmentation"]) == (BOXES, "shared")


def outlined(mask):
    """With 255 around each person, and in a patch beside them."""
    void = (cv2.dilate(mask, np.ones((5, 5))) > 0) | (draw({1: (120, 100)}, SHAPE) > 0)
    return np.where(mask > 0, mask, 255 * void).astype(np.uint8)


@pytest.mark.parametrize(("highest", "segmentation"), [(10, "each"), (1, "shared")])
def test_a_palettes_void_is_nobody(tmp_path, caplog, highest, segmentation):
    labels = annotate(save(tmp_path / "masks", lambda mask: with_palette(outlined(mask.clip(0, highest)))))
    assert (labels.boxes, description(labels)["segmentation"]) == (BOXES, segmentation)
    assert "255 is left out as void" in caplog.text


@pytest.mark.parametrize(
    "convert",
    [
        lambda mask: Image.open(io.BytesIO(images.encode_ids(np.where(mask == 1, 255, mask).astype(np.uint8)))),
        lambda mask: with_palette(-mask),
    ],
    ids=["our palette", "ids that reach it"],
)
def test_255_is_a_person_where_it_cannot_be_void(tmp_path, caplog, convert):
    assert annotate(save(tmp_path / "masks", convert)).boxes == BOXES
    assert "void" not in caplog.text


def test_one_value_that_is_no_person_is_pointed_out(tmp_path, caplog):
    annotate(save(tmp_path / "masks", lambda mask: Image.fromarray(mask | draw({99: (0, 150, 400, 1)}, SHAPE))))
    assert "99 spreads over much more than one person" in caplog.text


@pytest.mark.parametrize(
    ("module", "limit", "value", "message"),
    [
        (mask_files, "MOST_FRAMES", 11, "over 11 masks"),
        (mask_pipeline, "MOST_PEOPLE", 5, r"1\.png there are over 5 ids or contours"),
        (decoding, "MOST_PIXELS", 63_999, "is 400x160. The limit is 63,999 pixels"),
        (decoding, "LARGEST_BYTES", 50, "the limit is 50 bytes"),
    ],
)
@pytest.mark.parametrize("kind", ["grey", "black and white"])
def test_masks_past_a_limit_are_refused(tmp_path, monkeypatch, kind, module, limit, value, message):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(UuctError, match=message):
        annotate(save(tmp_path / "masks", KINDS[kind][0]))


def test_ids_in_16_bit_colour_are_not_cut_to_8(tmp_path):
    (tmp_path / "masks").mkdir()
    cv2.imwrite(str(tmp_path / "masks/1.png"), cv2.merge([MASKS[0].astype(np.uint16) * 100] * 3))
    with pytest.raises(UuctError, match="several channels of 16 bits"):
        annotate(tmp_path / "masks")


def smooth(mask):
    return cv2.GaussianBlur(mask, (5, 5), 0.8)


def test_blended_edges_make_no_people(tmp_path):
    grey = annotate(save(tmp_path / "masks", lambda mask: Image.fromarray(smooth(255 * mask.clip(0, 1)))))
    assert grey.boxes == BOXES
    assert len(pd.read_csv(grey.path / "people.csv")) == 6 * 12
    colour = annotate(
        save(tmp_path / "masks", lambda mask: Image.fromarray(smooth(np.asarray(in_colour(mask))))), colors=[PERSON]
    )
    assert len(pd.read_csv(colour.path / "people.csv")) == 6 * 12


@pytest.mark.parametrize("scale", [0.75, 2])
def test_real_people_are_told_from_blended_edges(captured, tmp_path, scale):
    def resized(mask, how):
        return Image.fromarray(cv2.resize(mask, None, fx=scale, fy=scale, interpolation=how))

    masks = [captured.ids(index) for index in range(0, 40, 8)]
    exact = annotate(save(tmp_path / "masks", lambda mask: resized(mask, cv2.INTER_NEAREST), masks=masks))
    assert description(exact)["segmentation"] == "each"
    white = annotate(
        save(tmp_path / "masks", lambda mask: resized(255 * mask.clip(0, 1), cv2.INTER_LINEAR), masks=masks)
    )
    assert np.abs(np.subtract(white.boxes, exact.boxes)).max() <= 2
    with pytest.raises(UuctError, match="blended edges"):
        annotate(save(tmp_path / "masks", lambda mask: resized(30 * mask, cv2.INTER_LINEAR), masks=masks))


def renumbered(mask):
    image, first = in_colour(mask).quantize(2), int(np.nonzero(mask[60])[0][0])
    return image.remap_palette([1, 0]) if first % 2 else image


@pytest.mark.parametrize(
    ("convert", "colours", "message"),
    [
        (in_colour, [], r"in colour.*--color R,G,B\. Found: 55,181,57 \(97\.19%\); 153,108,6 \(2\.81%\)"),
        (in_colour, [(1, 2, 3)], r"1,2,3 appears nowhere.*Found: 55,181,57"),
        (in_colour, [PERSON[::-1]], "153,108,6 does: are red and blue swapped"),
        (in_colour, [PERSON, (9, 9, 9)], "9,9,9 appears nowhere"),
        (in_colour, [SCENERY], "55,181,57 fills most"),
        (lambda mask: Image.fromarray(mask == 0), [], "value 255 fills most"),
        (lambda mask: Image.fromarray(0 * mask), [], "is empty"),
        (lambda mask: Image.fromarray(np.indices(SHAPE, np.uint16)[0] + 900), [], "hardly any 0"),
        (lambda mask: with_palette(mask - 1), [], "index 255 fills most"),
        (renumbered, [], "palette changes"),
        (lambda mask: Image.fromarray((mask > 0) * (1 + mask % 2)), [], "the values are classes, not ids"),
    ],
)
def test_masks_that_would_be_misread_are_refused(tmp_path, convert, colours, message):
    with pytest.raises(UuctError, match=message):
        annotate(save(tmp_path / "masks", convert), colors=colours)
    assert not (tmp_path / "labels").exists()


def as_jpeg(path, name):
    image = Image.open(path).convert("L")
    path.unlink()
    image.save(path.with_name(name), "JPEG")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), r"Frame 7 is missing .* between 6\.png and 8\.png"),
        (lambda path: as_jpeg(path, "7.JPG"), r"7\.JPG is a JPEG"),
        (lambda path: as_jpeg(path, "7.png"), r"7\.png is a JPEG"),
        (lambda path: path.write_bytes(path.read_bytes()[:-60]), r"7\.png is damaged"),
        (lambda path: path.write_bytes(b""), r"7\.png is damaged"),
        (lambda path: Image.new("L", (40, 16)).save(path), r"7\.png is 40x16, but 1\.png is 400x160"),
        (lambda path: Image.new("F", SHAPE[::-1]).save(path, "TIFF"), "holds fractions"),
        (lambda path: with_palette(MASKS[6]).save(path), "has a palette"),
        (lambda path: path.with_name("07.bmp").write_bytes(path.read_bytes()), "same frame number"),
        (lambda path: path.with_name("7 (1).png").write_bytes(path.read_bytes()), r"7 \(1\)\.png is not numbered like"),
        (lambda path: path.with_name("legend.png").write_bytes(path.read_bytes()), "legend.png is not numbered like"),
    ],
)
def test_a_bad_frame_is_named_and_old_labels_stay_whole(tmp_path, spoil, message):
    folder = save(tmp_path / "masks")
    before = contents(annotate(folder).path)
    spoil(folder / "7.png")
    with pytest.raises(UuctError, match=message):
        annotate(folder, fit="balanced")
    assert contents(tmp_path / "labels") == before


def test_labels_go_only_where_they_harm_nothing(tmp_path):
    folder, other = save(tmp_path / "masks"), save(tmp_path / "other")
    annotate(folder)
    before = contents(tmp_path)
    for path, out, message in (
        (other, tmp_path / "labels", "other than labels"),
        (folder, folder, "other than labels"),
        (folder, None, "Give --out"),
    ):
        with pytest.raises(UuctError, match=message):
            uuct_sim.annotate(path, out, progress=False)
    assert contents(tmp_path) == before


def test_the_frame_rate_sets_how_long_half_a_second_is(tmp_path):
    masks = [draw(row(1, 4, 20, 60) | row(9, 2, 72 + gap, 60), SHAPE) for gap in [50] * 3 + [100] * 8 + [50] * 20]
    folder = save(tmp_path / "masks", masks=masks)
    assert [annotate(folder, fps=fps).attributes for fps in (30, 10)] == [[], ["CSMO", "SV"]]


def test_a_dense_crowd_with_a_colour_each_gets_the_boxes_of_its_ids(tmp_path):
    frames = list(uuct_sim.stream("follow", frames=20, people=60, size=(480, 270), overrides={"uav.pitch": 22}))
    colours = np.random.default_rng(2).integers(0, 256, (61, 3), np.uint8)
    folder = save(
        tmp_path / "masks", lambda mask: Image.fromarray(colours[mask]), masks=[frame.ids for frame in frames]
    )
    labels = annotate(folder, colors=colours[np.unique([frame.ids for frame in frames])[1:]])
    assert (description(labels)["segmentation"], labels.boxes) == ("each", [frame.box for frame in frames])


def test_ids_too_thin_to_tell_from_blends_are_never_thresholded(tmp_path):
    mask = np.zeros(SHAPE, np.uint8)
    mask[50:80, 100:106] = [1, 2, 3, 9, 8, 7]
    with pytest.raises(UuctError, match="blended edges"):
        annotate(save(tmp_path / "masks", masks=[mask]))
