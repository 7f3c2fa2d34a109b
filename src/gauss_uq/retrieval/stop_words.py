"""The words that say too little to be searched for."""

from gauss_uq.text.words import word_set

_IN_BOTH_VERSIONS = word_set(
    """a an the and or but so yet if as than then there here also too very just only even still not
    no of in on at to for from by with into onto within during after before over under about around
    between among through until since while although though because however is are was were be been
    being am has have had having do does did will would can could may might i we you he she it they
    me us him them my our your his her its their this that these those who whom whose which what
    where when how why such both each either all any some many much more most several various other
    another one well later including"""
)
STOP_WORDS = _IN_BOTH_VERSIONS | word_set(
    """per up out should must cannot don doesn didn isn aren wasn weren won shouldn get usually
    typically generally often roughly approximately need make sure"""
)
# A change to these words moves the scores of stored calibrations.
V1_STOP_WORDS = _IN_BOTH_VERSIONS | word_set("throughout despite additionally addition s t")
