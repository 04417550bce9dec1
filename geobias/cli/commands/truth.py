"""`geobias truth`."""

from geobias.terminal.shell import JsonFlag, KindArgument, PlacesArgument, app, show, show_json


@app.command()
def truth(kind: KindArgument, places: PlacesArgument, as_json: JsonFlag = False) -> None:
    """Print the true answer to a question."""
    from geobias.questions.describe import truth_record, truth_sentence
    from geobias.questions.question import make_question

    question = make_question(kind, *places)
    if as_json:
        show_json(truth_record(question))
    else:
        show("\n".join([question.text, truth_sentence(question), *question.flags]))
