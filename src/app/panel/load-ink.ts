/** Imports a view. Given a `fetch`, Ink's layout engine loads its inlined WebAssembly through it, and with it a whole HTTP client. */
export function loadInk<Views>(load: () => Promise<Views>): Promise<Views> {
  const { fetch } = globalThis;
  Reflect.deleteProperty(globalThis, 'fetch');
  return load().finally(() => Object.assign(globalThis, { fetch }));
}
