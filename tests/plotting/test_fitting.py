import plotly.graph_objects as go

from geobias.plotting.axes import row_figure
from geobias.plotting.fitting import Screen, fitted

LONG = "A model with a rather long name (published)"


def rows():
    notes = ["  +3", '  <span style="color:red"><b>Bias found</b></span>: +49 (18 to 78)']
    figure, y = row_figure(["Hierarchical"] * 2, ["Short", LONG], notes, "Points " * 12)
    return figure.add_scatter(x=[3, 49], y=y, marker={"size": [10, 20]}, line={"width": 2})


def test_a_projector_gets_everything_larger_but_the_data():
    figure = rows()
    large = go.Figure(fitted(figure, Screen(1.5)))
    assert (large.layout.font.size, large.layout.xaxis.title.font.size) == (23, 21)
    assert large.layout.height == round(figure.layout.height * 1.5 + 0.25)
    assert (large.data[1].marker.size, large.data[1].line.width, large.data[1].x) == ((15, 30), 3, (3, 49))
    assert figure.layout.font.size == 15


def test_a_phone_gets_names_and_notes_above_the_marks():
    layout = go.Figure(fitted(rows(), Screen(is_phone=True))).layout
    assert [note.text for note in layout.annotations] == [
        "<b>Hierarchical</b>",
        "Short · +3",
        f'{LONG}<br><span style="color:red"><b>Bias found</b></span>: +49 (18 to 78)',
    ]
    assert layout.yaxis.showticklabels is layout.yaxis2.showticklabels is False
    assert layout.xaxis.title.text.count("<br>") == 1
