"""Measuring both thresholds out of fold, with whole people held out."""

import numpy as np

from eigenfaces.errors import InvalidValueError, TooFewFacesError
from eigenfaces.recognition.methods import METHODS, Recipe
from eigenfaces.recognition.roster import Roster
from eigenfaces.recognition.space import Samples, fit_space
from eigenfaces.recognition.thresholds import Thresholds, fit_thresholds

MIN_PEOPLE = 3

_FOLDS = 5
_ENOUGH_FACES = 1000


def calibrate(samples: Samples, recipe: Recipe) -> tuple[Thresholds, Thresholds]:
    """Refit without some people, and see how near their faces come to those who are left.

    A face that a space was fitted to lies in it exactly, so only unseen people can show what a
    stranger or a new photo looks like. Returns thresholds for a gallery of the training people,
    and for one of others, whose own faces are as novel as a stranger's.
    """
    samples = samples.compact()
    people = int(samples.labels.max()) + 1
    folds = people if people < 2 * _FOLDS else _FOLDS
    trials, residuals, strangers = [], [], 0
    for fold in range(folds):
        held_out = samples.labels % folds == fold
        rest = samples.take(np.flatnonzero(~held_out))
        try:
            space = fit_space(rest, recipe)
        except InvalidValueError as error:
            raise TooFewFacesError(
                f"{recipe.method} cannot be calibrated on copies of one picture: "
                "add different photos of each person"
            ) from error
        roster = Roster.of(METHODS[recipe.method], space.weights(rest.rows), rest.labels)
        weights, distances, novelties = space.decompose(samples.rows[held_out])
        trials.append(roster.search(weights, novelties))
        residuals.append(distances)
        strangers += len(range(fold, people, folds))
        if sum(map(len, residuals)) >= _ENOUGH_FACES and strangers >= 100:
            break
    plain, unseen = [trial._replace(novelties=0) for trial in trials], np.concatenate(residuals)
    return fit_thresholds(trials, strangers, unseen), fit_thresholds(plain, strangers, unseen)
