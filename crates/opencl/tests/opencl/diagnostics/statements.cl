int jumps(int i, float x) {
    break; // error: not in a loop
    switch (i) { default: continue; } // error: not in a loop
    case 1: ; // error: not in a `switch`
    switch (x) { case 1: ; } // error: must be an integer
    switch (i) {
    case i: // error: must be a constant
    case 1 ... 5:
    case 2 + 1: // error: already has a case for 3
    default:
    default: ; // error: already has a `default`
    }
    goto nowhere; // error: no label `nowhere`
again:
again: // error: already has a label
    goto inside; // error: into a statement expression
    i = ({ inside: 1; });
    return; // error: needs a value
}

void nothing(void) {
    return 1; // error: takes no value
}
