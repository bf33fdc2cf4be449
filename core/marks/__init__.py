"""From the estimates to one table of marks, each with its evidence. Start at `proposing.fit_reference`.

mark         A row of the table: a region that stands out from an estimate, a scratch, or a sign.
sign         Evidence of damage that makes no region, such as a hole.
body         The part of a region that is over a fifth of its depth.
evidence     The one number by which a mark is judged, on the scale of a significance.
defect       A mark whose evidence is over λ.
suspect      A mark with less, but over `NOTABLE`. A person must judge it.
"""
