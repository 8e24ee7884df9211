// Whole structs are swapped at run-time indices of a private array, and copied to and from a buffer.
// run: --global 1 cards=short+float+char:3,0.5,7, 1,1.5,8, 4,2.5,9, 2,3.5,10 count=4
// expect: cards=1,1.5,8, 2,3.5,10, 3,0.5,7, 4,2.5,9

typedef struct {
    short rank;
    float weight;
    char suit;
} Card;

kernel void selection_sort(global Card *cards, int count)
{
    Card hand[4];
    for (int i = 0; i < count; i++)
        hand[i] = cards[i];
    for (int i = 0; i < count; i++) {
        int lowest = i;
        for (int k = i + 1; k < count; k++)
            lowest = hand[k].rank < hand[lowest].rank ? k : lowest;
        Card held = hand[lowest];
        hand[lowest] = hand[i];
        cards[i] = held;
    }
}
