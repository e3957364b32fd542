/**
 * A read-only mount does not stop a program from connecting to a socket file, and a network namespace does not either.
 * So a seccomp filter, which is a classic BPF program, refuses to make such a socket at all.
 */

/** The file descriptor from which bubblewrap reads the filter. */
export const FILTER_DESCRIPTOR = 9;

/** The kernel's id of each processor, and its numbers for two system calls. Both processors are little-endian. */
const PROCESSORS: Readonly<Record<string, { id: number; socket: number; socketpair: number }>> = {
  x64: { id: 0xc000003e, socket: 41, socketpair: 53 },
  arm64: { id: 0xc00000b7, socket: 198, socketpair: 199 },
};

/** A ring can make sockets without the usual call. */
const IO_URING_SETUP = 425;
/** From here on, x64 has a second set of calls. */
const X32_CALLS = 0x40000000;
/** IPv4, IPv6 and netlink, all of which end at the edge of a network namespace. */
const CONFINED_FAMILIES = [2, 10, 16];
/** A pair of streams is how programs talk to their children. A pair of any other type could send to a socket file. */
const CONNECTED_TYPES = [1, 5];
const TYPE_MASK = 0xf;

/** Offsets in the kernel's `seccomp_data`. */
const FIELDS = { call: 0, processor: 4, firstArgument: 16, secondArgument: 24 };

type Instruction = readonly [code: number, skipIfTrue: number, skipIfFalse: number, value: number];

const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
/** The call fails with EPERM. */
const REFUSE: Instruction = [0x06, 0, 0, 0x00050001];
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const mask = (bits: number): Instruction => [0x54, 0, 0, bits];
const ifEqual = (value: number, ...body: Instruction[]): Instruction[] => [[0x15, 0, body.length, value], ...body];
const ifAtLeast = (value: number, ...body: Instruction[]): Instruction[] => [[0x35, 0, body.length, value], ...body];
const allowOnly = (values: number[]): Instruction[] => [...values.flatMap((value) => ifEqual(value, ALLOW)), REFUSE];

/** The filter for this machine, or `undefined` if its processor is not known. */
export function socketFilter(): Buffer | undefined {
  const processor = PROCESSORS[process.arch];
  if (!processor) return undefined;
  const calls = [
    load(FIELDS.call),
    ...ifAtLeast(X32_CALLS, REFUSE),
    ...ifEqual(IO_URING_SETUP, REFUSE),
    ...ifEqual(processor.socket, load(FIELDS.firstArgument), ...allowOnly(CONFINED_FAMILIES)),
    ...ifEqual(processor.socketpair, load(FIELDS.secondArgument), mask(TYPE_MASK), ...allowOnly(CONNECTED_TYPES)),
    ALLOW,
  ];
  const program = [load(FIELDS.processor), ...ifEqual(processor.id, ...calls), REFUSE];
  const words = program.flatMap(([code, ifTrue, ifFalse, value]) => [code | (ifTrue << 16) | (ifFalse << 24), value]);
  return Buffer.from(Uint32Array.from(words).buffer);
}
