"""Compare the four methods on the ORL faces, with each person's first five images enrolled."""

import eigenfaces as ef

evaluation = ef.evaluate("orl", protocol="first:5")
print(evaluation.dataset.title)
for result in evaluation.results:
    print(f"{result.method:<11} rank-1 {result.rank1:.1%}  equal error rate {result.eer:.1%}")
print(evaluation.dataset.credit)
