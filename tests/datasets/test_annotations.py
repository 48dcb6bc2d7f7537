import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from srrt_core.datasets.annotations import boxes_by_frame, read_annotations
from srrt_core.geometry import Box
from tests.datasets.samples import write

CLEAN = (Box(10.5, 20, 30, 40), None, Box(-1, 2, 3, 4))


def read(folder, content, count=3, **options):
    return boxes_by_frame(read_annotations(write(folder / "gt.txt", content), **options), count)


SPELLINGS = {
    "commas": "10.5,20,30,40\nNaN,NaN,NaN,NaN\n-1,2,3,4\n",
    "tabs and zeros": "10.5\t20\t30\t40\n0\t0\t0\t0\n-1\t2\t3\t4",
    "aligned spaces": "  10.5  20  30 40\n  nan nan nan nan\n  -1     2   3  4 \n",
    "mixed separators": "10.5, 20, 30, 40\nnan\n-1 2\t3 4\n",
    "semicolons and decimal commas": "10,5;20;30;40\n;;;\n-1;2;3;4\n",
    "quoted decimal commas": '"10,5","20","30","40"\n"","","",""\n"-1","2","3","4"\n',
    "BOM, CRLF and blank lines": "\ufeff10.5,20,30,40\r\n\r\n-1,-1,-1,-1\r\n-1,2,3,4\r\n\r\n",
    "trailing separators": "10.5,20,30,40,\n0,0,0,0;\n-1,2,3,4,,\n",
    "title and header": "Vol été 2024\n\nX (px),Y (px),Width,Height\n10.5,20,30,40\n,,,\n-1,2,3,4",
    "title in Latin-1": "été\n10.5,20,30,40\n0,0,0,0\n-1,2,3,4".encode("latin-1"),
    "spacer rows": "x,y,w,h\n,,,\n10.5,20,30,40\nNA,NA,NA,NA\n-1,2,3,4\n,,,\n",
    "units": "x,y,w,h\npx,px,px,px\n10.500,20,30,40\n0,0,0,0\n-1.000,2,3,4\n",
    "header in French": "x,y,largeur,hauteur\n10.5,20,30,40\n0,0,0,0\n-1,2,3,4\n",
    "numpy.savetxt": "# x y w h\n1.05e+01 2e+01 3e+01 4e+01\nnan nan nan nan\n-1 2 3 4\n",
    "printed lists": "[10.5, 20, 30, 40]\n[0, 0, 0, 0]\n(-1, 2, 3, 4)\n",
    "other column order": "h,w,label,y,x\n40,30,car,20,10.5\n,,car,,\n4,3,car,2,-1\n",
    "corners": "xmin,ymin,xmax,ymax\n10.5,20,40.5,60\n0,0,0,0\n-1,2,2,6\n",
    "numbered corners": "x1 y1 x2 y2\n10.5 20 40.5 60\n0 0 0 0\n-1 2 2 6\n",
    "centres": "cx,cy,w,h\n25.5,40,30,40\n0,0,0,0\n0.5,4,3,4\n",
    "frame numbers": "1,10.5,20,30,40\n2,0,0,0,0\n3,-1,2,3,4\n",
    "a flag": "frame,x,y,w,h,visible\n0,10.5,20,30,40,1\n1,5,5,5,5,FALSE\n2,-1,2,3,4,true\n",
    "polygons": "25,20,40.5,30,25,60,10.5,30\nnan,nan,nan,nan,nan,nan,nan,nan\n-1,2,2,2,2,6,-1,6",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_clean_boxes(tmp_path, spelling):
    assert read(tmp_path, SPELLINGS[spelling]) == CLEAN


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("1,2,3,4\n\n1,2,3\n", "line 3: expected x,y,width,height"),
        ("1O,2,3,4\n1,2,3,4\n", "line 1: '1O' is not a number"),
        ("1,2,3,4\n1,2,inf,4\n", "line 2: 'inf' is not a number"),
        ("1,2,3,4\n1,nan,3,4\n", "line 2: some of the box's values are missing"),
        ("1,2,3,4\n50,50,-20,10\n", "line 2: the size -20 x 10 is negative"),
        ("10,20,30,40,0.9\n11,20,30,40,0.8\n", "line 1: .*name the columns"),
        ("1,10,20,30,40,0\n2,10,20,30,40,0\n", "line 1: .*name the columns"),
        ("".join(f"{n},1,10,20,30,40,1,-1,-1,-1\n" for n in (1, 2, 3)), "line 1: frame numbers"),
        ("frame,x,y,w,h\n0,1,2,3,4\n2,1,2,3,4\n", "line 3: frame 2 follows frame 0"),
        ("x,y,w,h\n10,5,20,5,30,5,40,5\n", "line 2: 8 values under a header of 4"),
        ("10,5 20,5 30,5 40,5\n", "line 1: the file holds no boxes"),
        ("10;20;30;40\n10;20;1,030;40\n", "line 2: '1,030' may be thousands"),
        ("10,5;20;30;40\n10;20;1.030;40\n", "line 2: '1.030' may be thousands"),
        ("frame,x,y,w\n0,10,20,30\n", "line 1: these columns make no box"),
        ("0.5,0.5,0.1,0.2\n", "line 1: .*fractions of the frame"),
        ("1,2,3,4\n".encode("utf-16"), "line 1: not UTF-8"),
        ("x,y,w,h\n", "holds no boxes"),
        ("", "holds no boxes"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_name_and_line(tmp_path, content, complaint):
    with pytest.raises(ValueError, match=f"{re.escape(str(tmp_path / 'gt.txt'))}.*{complaint}"):
        read(tmp_path, content)


def test_a_benchmarks_negative_size_marks_absence(tmp_path):
    assert read(tmp_path, "1,2,3,4\n1125,730,155,-10\n", lenient=True) == (Box(1, 2, 3, 4), None)


def test_a_vot_mask_gives_the_bounds_of_its_pixels(tmp_path):
    # A 4 x 3 window with the middle two pixels of its lower two rows set.
    assert read(tmp_path, "m10,20,4,3,5,2,2,2,1\nm0,0,0,0,0\n") == (Box(11, 21, 2, 2), None)


def test_stamps_keep_every_nanosecond(tmp_path):
    text = "stamp,x,y,w,h\n1700000000.123456789,1,2,3,4\n1700000000123456790,1,2,3,4\n"
    stamps = [row.stamp for row in read_annotations(write(tmp_path / "gt.csv", text))]
    assert stamps == [1700000000123456789, 1700000000123456790]


@given(
    boxes=st.lists(
        st.none() | st.builds(Box, *[st.floats(-1e4, 1e4)] * 2, *[st.floats(2, 1e4)] * 2),
        min_size=1,
    ),
    separator=st.sampled_from([",", ", ", ";", "; ", "\t", " "]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
)
def test_written_boxes_are_read_back_exactly(tmp_path_factory, boxes, separator, newline):
    text = newline.join(separator.join(map(repr, box or [float("nan")] * 4)) for box in boxes)
    assert read(tmp_path_factory.getbasetemp(), text, len(boxes)) == tuple(boxes)


@given(st.text('0123456789,;.\t\n -me"#xywh[]', max_size=40))
def test_any_text_gives_boxes_with_an_area_or_names_the_file(tmp_path_factory, text):
    try:
        boxes = read(tmp_path_factory.getbasetemp(), text)
    except ValueError as error:
        assert "gt.txt" in str(error)
    else:
        assert all(box.width > 0 and box.height > 0 for box in boxes if box)
