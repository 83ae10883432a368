import pytest

from streetform.errors import InputError
from streetform.io.junctions.cases import read_case

FLOW = [[1.5, -2, 3, 4], [5, 6, 7, 8.25]]


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "data.csv").write_bytes(text.encode())
        return read_case(tmp_path / "data.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "x,y,vx,vy\n1.5,-2,3,4\n5,6,7,8.25",
        '\ufeffVY,"note, long",X (m),Y,Vx\r\n4,"a, # b",1.5,-2,3\r\n8.25,,5,6,7\r\n',
        "Flow, in x and y\n\nx;y;vx;vy;\n1,5;-2;3;4;\n;;;;\n5;6;7;8,25;\n",
        'x,y,vx,vy\n"1,5",-2,3,4\n5,6,7,"8,25"\n',
        "x\ty\tvx\tvy\n1,5\t-2\t3\t4\n5\t6\t7\t8,25\n",
        "# x, y, vx, vy\n1.5e0  -2 3 4\n5 6 7 8.25\n",
        "# x,y,vx,vy\ny,x,vx,vy\n-2,1.5,3,4  # first\n# 0,0,0,0\n6,5,7,8.25\n",
        ",x,y,vx,vy\n0,1.5,-2,3,4\n,x,y,vx,vy\n1,5,6,7,8.25\n",
    ],
)
def test_flow_in_any_dialect(read, text):
    assert read(text).flow.tolist() == FLOW


@pytest.mark.parametrize(
    "header",
    [
        "track_id,t,x,y,vx,vy",
        "trackId,frame,xCenter,yCenter,lonVelocity,latVelocity",
        "track_id,timestamp_ms,x,y,vx,vy",
        "track_id,frame_id,x,y,lon,lat",
        "TRACK_ID,TIMESTAMP,X,Y,OBJECT_TYPE,CITY_NAME",
        "track_id,timestep,position_x,position_y,velocity_x,velocity_y",
    ],
)
def test_tracks_under_their_usual_names(read, header):
    evidence = read(f"{header}\n10,10,5,6,0,0\n2,0,1,2,0,0\n10,9,3,4,0,0\n")
    assert evidence.flow is None
    assert evidence.tracks.tolist() == [[0, 0, 1, 2], [1, 9, 3, 4], [1, 10, 5, 6]]


@pytest.mark.parametrize(
    "text",
    [
        "t,x,y,id\n0,0,0,car #1\n0,0,0,car #2\n",
        "t,x,y,id\n0,0,0,9007199254740992\n0,0,0,9007199254740993\n",
        "case_id,track_id,t,x,y\n1,7,0,0,0\n2,7,0,0,0\n",
    ],
)
def test_distinct_tracks_stay_apart(read, text):
    assert read(text).tracks[:, 0].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,vx\n1,2,3\n", "line 1: there is no column 'vy'"),
        ("x,y,vx,vy\n1,2,3,4\n\n1,NaN,3,4\n", "line 4, column 'y': 'NaN'"),
        ("x,y,vx,vy\n1,2,,4\n", "line 2, column 'vx': the cell is empty"),
        ("x,y,vx,vy\n#N/A,2,3,4\n", "line 2, column 'x'"),
        ("x,y,vx,vy\n1,5,2,3,4\n", "line 2 has 5 cells"),
        ("x,y,vx,vy\n1,2,3,4\n1,2", "line 3 has 2 cells"),
        ('x,y,vx,vy\n"1,234",2,3,4\n', "ambiguous"),
        ("x;y;vx;vy\n1.234;2,5;3;4\n", "ambiguous"),
        ('x,y,vx,vy,note\n1,2,3,4,"open\n1,2,3,4,\n', "quoting"),
        ("x,y,vx,vy,X\n1,2,3,4,5\n", "2 columns"),
        ("x (ft),y (ft),vx,vy\n1,2,3,4\n", "no column 'x'"),
        ("id,t,x,y\n,0,1,2\n", "column 'id': the cell is empty"),
        ("id,t,x,y\n1,0,1,2\nTotal,0,1,2\n", "'Total' is not an id"),
        ("id,t,lat,lon\n1,0,139.7,35.7\n", "line 2, column .lat.*swapped"),
        ("id,t,lon,lat\n1,0,456000,5430000\n", "in metres x and y"),
        ("id,t,lon\n1,0,8.4\n", "no column .latitude"),
        ("id,t,x,y,class\n1,0,0,0,Pedestrian\n", "only pedestrians"),
        ("1,2,3,4\n", "no header"),
        ("", "empty"),
        ("x,y,vx,vy\n", "no evidence"),
    ],
)
def test_a_bad_table_is_refused(read, text, message):
    with pytest.raises(InputError, match=f"data.csv.*{message}"):
        read(text)


def test_too_many_rows_are_refused_before_they_are_parsed(read):
    with pytest.raises(InputError, match="more than 2,000,000"):
        read("x,y,vx,vy\n" + "1\n" * 2_000_001)
