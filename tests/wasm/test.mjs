// Usage: node test.mjs MODULE.wasm NATIVE-PROGRAM, from the project's root.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { load } from "./compiler.mjs";
import { shapes } from "./shapes.mjs";

const compile = load(process.argv[2]);
const native = resolve(process.argv[3]);
const isLimit = ({ messages }) => / limit of /.test(messages ?? "");

function fail(what, { crash, messages }) {
  console.error(`${what}: ${crash ?? messages ?? "another module"}`);
  process.exitCode = 1;
}

// A shape must compile when it is shallow. The search for its greatest depth then meets the worst input on either side
// of the limit.
function checkShape({ name, commandLine, text }) {
  let [accepted, refused] = [0, Infinity];
  for (let n = 4; refused - accepted > 1 && n <= 4096; n = Math.min(4 * n, Math.ceil((accepted + refused) / 2))) {
    const outcome = compile(commandLine, text(n));
    if (outcome.module) accepted = n;
    else if (isLimit(outcome) && accepted > 0) refused = n;
    else return fail(`${commandLine}, ${name} at depth ${n}`, outcome);
  }
  const outcome = refused < Infinity && compile(commandLine, text(5000));
  if (outcome && !outcome.messages) fail(`${commandLine}, ${name} far past the limit`, outcome);
}

// Compares a shader test's first run, if that only compiles one file. Says whether it could.
function checkShader(path, output) {
  const text = readFileSync(path);
  const line = text.toString().match(/^\/\/ run: ((?:-V|glslc|dxc)[^."'\n]*(?:\.\d[^."'\n]*)*)$/m)?.[1].trim();
  if (!line || /include/.test(text)) return false;
  const words = [...line.split(/ +/), basename(path)];
  rmSync(output, { force: true });
  const run = spawnSync(native, [...words, words[0] === "dxc" ? "-Fo" : "-o", output], { cwd: dirname(path) });
  if (run.error) throw run.error;
  const outcome = compile(words.join(" "), text);
  if (outcome.crash) fail(path, outcome);
  if (run.status !== 0 || outcome.crash || !readdirSync(dirname(output)).length) return false;
  if (isLimit(outcome)) console.log(`${path} passes one of WebAssembly's limits`);
  else if (!outcome.module?.equals(readFileSync(output))) fail(path, outcome);
  return !isLimit(outcome);
}

shapes.forEach(checkShape);
console.log(`${shapes.length} shapes of deep input were tried`);

const scratch = mkdtempSync(join(tmpdir(), "shaderproof-"));
const files = readdirSync("shaders", { recursive: true }).filter((name) => /\.\w+$/.test(name));
const compared = files.filter((name) => checkShader(join("shaders", name), join(scratch, "out.spv"))).length;
rmSync(scratch, { recursive: true });
console.log(`${compared} modules were compared with the native program's`);
if (compared === 0) process.exitCode = 1;
