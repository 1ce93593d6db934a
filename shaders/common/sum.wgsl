// Adds up every band's copy of a small buffer. Reads: parts. Writes: whole, each word by one thread.

@group(0) @binding(0) var<storage, read> parts: array<u32>;
@group(0) @binding(1) var<storage, read_write> whole: array<u32>;

@compute @workgroup_size(THREADS)
fn sum(@builtin(local_invocation_index) thread: u32) {
    let words = arrayLength(&whole);
    for (var word = thread; word < words; word += THREADS) {
        var total = 0u;
        for (var at = word; at < arrayLength(&parts); at += words) {
            total += parts[at];
        }
        whole[word] = total;
    }
}
