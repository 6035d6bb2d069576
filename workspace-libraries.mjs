// Copies the libraries that a generated game may use from npm into the package.

import { cpSync, rmSync } from "node:fs";

const TARGET = "src/buildoff/harness/games/vendor";
// Loaders and their decoders are left out, since a workspace has no models to load.
const ADDONS = `controls csm curves effects environments geometries helpers lines math misc
  modifiers objects postprocessing renderers shaders utils`.split(/\s+/);
const copy = (from, to) => cpSync(`node_modules/${from}`, `${TARGET}/${to}`, { recursive: true });

rmSync(TARGET, { recursive: true, force: true });
for (const name of ["three.module.min.js", "three.core.min.js"]) {
  copy(`three/build/${name}`, `three/${name}`);
}
for (const name of ADDONS) copy(`three/examples/jsm/${name}`, `three/addons/${name}`);
copy("three/LICENSE", "three/LICENSE");
for (const name of ["rapier.mjs", "package.json"]) {
  copy(`@dimforge/rapier3d-compat/${name}`, `rapier/${name}`);
}
