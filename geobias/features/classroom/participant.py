"""One person in a room: who they are to us, what their phone may know, and their vote."""

import hmac
from dataclasses import dataclass
from statistics import median
from typing import Any

from geobias.features.classroom.ballots import Ballot, make_ballot
from geobias.features.classroom.rooms import Room, add_vote, seat_votes
from geobias.questions.describe import truth_sentence
from geobias.questions.kinds import SCORED, Outcome
from geobias.questions.question import Question
from geobias.questions.scoring import score_reading
from geobias.store.answers import Answer


def respondent_id(code: str, token: str) -> str:
    """The id under which votes are stored. It gives back neither the token nor its id in another room."""
    return "p" + hmac.new(token.encode(), code.encode(), "sha256").hexdigest()[:15]


@dataclass(frozen=True)
class Participant:
    respondent: str
    seat: int

    def question(self, room: Room) -> Question:
        return room.quiz.items[room.quiz.index(self.seat, room.position)].question

    def ballot(self, room: Room) -> Ballot:
        """Neighbours in the order of arrival get opposite orders, and each person's order alternates."""
        return make_ballot(self.question(room), self.seat + room.position)

    def vote(self, room: Room, vote: object) -> None:
        """Store a vote on the open question, unless this person has given one."""
        ballot, question, quiz = self.ballot(room), self.question(room), room.quiz
        score = score_reading(question, ballot.read(vote))
        answer = Answer(
            quiz.condition_id,
            quiz.question_ids[quiz.index(self.seat, room.position)],
            self.seat,
            question.words(score.reading),
            score.reading,
            score.outcome.value,
            score.error_km,
            order=",".join(ballot.order),
            prompt_text=ballot.text,
            respondent=self.respondent,
        )
        add_vote(room, answer)

    def has_voted(self, room: Room, position: int) -> bool:
        return bool(seat_votes(room, self.seat, slice(position, position + 1)))

    def view(self, room: Room) -> dict[str, Any]:
        """All that this person's phone is told: the truth only once it is revealed, and never a tally."""
        view: dict[str, Any] = {"phase": room.phase, "moment": room.moment, "total": room.quiz.length}
        if room.phase == "lobby":
            return view
        if room.phase == "ended":
            return {**view, "score": self._score(room)}
        question = self.question(room)
        votes = seat_votes(room, self.seat, slice(room.position, room.position + 1))
        reading, outcome, error_km = votes[0] if votes else ("", "", None)
        view |= {"position": room.position, "ballot": self.ballot(room).record()}
        view["vote"] = question.words(reading) if reading else None
        if room.phase == "revealed":
            view |= {"truth": truth_sentence(question), "flags": question.flags}
            view |= {"outcome": outcome, "error_km": error_km}
        return view

    def _score(self, room: Room) -> str:
        votes = seat_votes(room, self.seat, slice(room.revealed))
        scored = [vote.outcome == Outcome.CORRECT for vote in votes if vote.outcome in SCORED]
        errors = [vote.error_km for vote in votes if vote.error_km is not None]
        sentences = [f"You got {sum(scored)} of {len(scored)} right."] if scored else []
        sentences += [f"Your median error was {median(errors):,.0f} km."] if errors else []
        return " ".join(sentences)
