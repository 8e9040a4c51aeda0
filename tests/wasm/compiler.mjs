// Calls the module that lib.rs builds. It needs no imports.
import { readFileSync } from "node:fs";

export function load(path) {
  const code = new WebAssembly.Module(readFileSync(path));
  // Gives {module} or {messages}, or {crash} after a trap or an overflow of the engine's stack.
  return (commandLine, text) => {
    const { memory, buffer, compile } = new WebAssembly.Instance(code).exports;
    const view = (length) => {
      const start = buffer(length) >>> 0;
      return Buffer.from(memory.buffer, start, length);
    };
    const input = Buffer.concat([Buffer.from(`${commandLine}\n`), Buffer.from(text)]);
    input.copy(view(input.length));
    try {
      const length = compile();
      return length > 0 ? { module: view(length) } : { messages: view(-length).toString() };
    } catch (error) {
      return { crash: String(error) };
    }
  };
}
