"""A batch's folder of results: the files of each part, and the summary of them all.

The command line fills such a folder, and the window corrects it. Start at `queue` and `lot`.
"""
