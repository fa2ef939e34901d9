# With cmake/, this file marks the top of an operator library. The tests' operators lie below.
