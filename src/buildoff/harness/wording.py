"""What the loop itself says to a model. A change here needs a new `HARNESS_VERSION`."""

MAX_FRUITLESS_TURNS = 10

TURNS = "You have {turns} turns."
NUDGE = "You called no tool. Go on with the tools, or call finish if you are done."
CUT_OFF_REPLY = "Your reply was cut off at the output limit before any tool call. Call a tool now."
CUT_OFF_CALL = "This call was cut off at the output limit, and was not made. Send smaller calls."
MALFORMED_CALL = "The call's arguments were not a valid JSON object, so it was not made."
WITHHELD = "There is no such tool. Use one of: {names}."
LAST_TURN = "This is your last turn. Call finish now, or the run will not count."

RETRY_POLICY = (
    "A failed request to the provider is sent again. A rejected, malformed or cut-off call goes "
    "back to the model as an error. A reply without a call is nudged once. "
    f"{MAX_FRUITLESS_TURNS} turns in a row without an accepted call end the run."
)
