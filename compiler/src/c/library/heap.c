/* First fit, over a list of the free blocks in order of address. */
#include <stdlib.h>
#include <string.h>

#ifndef QVM_HEAP_SIZE
#define QVM_HEAP_SIZE (1 << 20)
#endif

/* What precedes each block, and the unit of its length. */
typedef struct block {
    struct block *next;
    size_t length;
} block;

/* The first unit is the head of the list. Its length is 1 once the heap is set up. */
static block heap[1 + (QVM_HEAP_SIZE) / sizeof(block)];

void *malloc(size_t size) {
    size_t length = size / sizeof(block) + (size % sizeof(block) != 0) + 1;
    if (!heap->length) {
        heap[0] = (block){heap + 1, 1};
        heap[1] = (block){NULL, sizeof heap / sizeof(block) - 1};
    }
    for (block *before = heap, *found; (found = before->next); before = found) {
        if (found->length < length) continue;
        if (found->length > length) {
            found[length] = (block){found->next, found->length - length};
            *found = (block){found + length, length};
        }
        before->next = found->next;
        return found + 1;
    }
    return NULL;
}

static void join_to_next(block *first) {
    if (first != heap && first + first->length == first->next)
        *first = (block){first->next->next, first->length + first->next->length};
}

void free(void *memory) {
    block *freed = (block *)memory - 1, *before = heap;
    if (!memory) return;
    while (before->next && before->next < freed) before = before->next;
    freed->next = before->next;
    before->next = freed;
    join_to_next(freed);
    join_to_next(before);
}

void *calloc(size_t count, size_t size) {
    void *memory = size && count > (size_t)-1 / size ? NULL : malloc(count * size);
    if (memory) memset(memory, 0, count * size);
    return memory;
}

void *realloc(void *memory, size_t size) {
    size_t room = memory ? (((block *)memory)[-1].length - 1) * sizeof(block) : 0;
    if (memory && size <= room) return memory;
    void *moved = malloc(size);
    if (moved && memory) memcpy(moved, memory, room), free(memory);
    return moved;
}
