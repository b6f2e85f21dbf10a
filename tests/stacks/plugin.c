/* Built twice, with frames of different sizes and the same code otherwise. */
#ifndef FRAME_SIZE
#define FRAME_SIZE 1000
#endif

int through_plugin(int (*function)(void));

int through_plugin(int (*function)(void))
{
    volatile char room[FRAME_SIZE];
    room[0] = 0;
    return function() + room[0];
}
