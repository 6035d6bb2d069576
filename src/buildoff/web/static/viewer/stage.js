// Everything that one canvas holds on the GPU: a model, the sun's view of it, and its ground.

import {
  BufferAttribute,
  BufferGeometry,
  DataTexture,
  DepthTexture,
  GLSL3,
  LessEqualCompare,
  LinearFilter,
  Matrix4,
  Mesh,
  OrthographicCamera,
  PlaneGeometry,
  RawShaderMaterial,
  RedFormat,
  Scene,
  Sphere,
  Vector3,
  WebGLRenderer,
  WebGLRenderTarget,
} from "../vendor/three.js";
import { SUN } from "./light.js";
import { BLOCKS, DEPTH, GROUND } from "./shaders.js";

const MAX_PIXEL_RATIO = 2;
const SUN_TEXELS_PER_BLOCK = 10;
const MAX_SUN_MAP = 2048;

function openRenderer(canvas) {
  const context = canvas.getContext("webgl2", { alpha: true, antialias: true });
  if (!context) {
    throw new Error(
      "This browser cannot show builds in 3D. Turn on WebGL 2 (hardware acceleration) or use another browser.",
    );
  }
  const renderer = new WebGLRenderer({ canvas, context });
  renderer.setClearColor(0, 0);
  return renderer;
}

function material(shaders, uniformNames, options) {
  const uniforms = Object.fromEntries(uniformNames.map((name) => [name, { value: null }]));
  return new RawShaderMaterial({ ...shaders, uniforms, glslVersion: GLSL3, ...options });
}

function blockGeometry({ surface, size }) {
  const geometry = new BufferGeometry()
    .setAttribute("position", new BufferAttribute(surface.corners, 4))
    .setAttribute("paint", new BufferAttribute(surface.paint, 4, true))
    .setIndex(new BufferAttribute(surface.indices, 1));
  // Given here, since three.js would otherwise walk every vertex on the main thread.
  const middle = new Vector3(...size).multiplyScalar(0.5);
  geometry.boundingSphere = new Sphere(middle, middle.length());
  return geometry;
}

function sunCamera({ center, radius }) {
  const reach = radius + 1;
  const camera = new OrthographicCamera(-reach, reach, reach, -reach, -reach, reach);
  camera.position.copy(center);
  camera.lookAt(center.clone().sub(new Vector3(...SUN)));
  camera.updateMatrixWorld();
  return camera;
}

function depthTarget(side) {
  const depthTexture = new DepthTexture(side, side);
  depthTexture.compareFunction = LessEqualCompare;
  depthTexture.minFilter = depthTexture.magFilter = LinearFilter;
  return new WebGLRenderTarget(side, side, { format: RedFormat, depthTexture });
}

function shadeTexture({ shade, side }) {
  const texture = new DataTexture(shade, side, side, RedFormat);
  texture.minFilter = texture.magFilter = LinearFilter;
  texture.needsUpdate = true;
  return texture;
}

/** The model's lowest corner is at the scene's origin. */
export class Stage {
  #renderer;
  #scene = new Scene();
  #blocks = material(BLOCKS, ["sunMap", "toSunMap", "sunTexel", "sunSpread"]);
  #depth = material(DEPTH, [], { colorWrite: false });
  #ground = material(GROUND, ["shade"], { transparent: true, depthWrite: false });
  #held = [];

  constructor(canvas) {
    this.#renderer = openRenderer(canvas);
  }

  get lost() {
    return this.#renderer.getContext().isContextLost();
  }

  get empty() {
    return !this.#held.length;
  }

  load(model) {
    const geometry = this.#hold(blockGeometry(model));
    this.#castShadows(geometry);
    this.#scene.add(new Mesh(geometry, this.#blocks), this.#groundMesh(model.ground));
  }

  unload() {
    for (const resource of this.#held.splice(0)) resource.dispose();
    this.#scene.clear();
  }

  render(camera) {
    const canvas = this.#renderer.domElement;
    const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    const width = Math.round(canvas.clientWidth * ratio);
    const height = Math.round(canvas.clientHeight * ratio);
    if (canvas.width !== width || canvas.height !== height) {
      this.#renderer.setSize(width, height, false);
    }
    this.#renderer.render(this.#scene, camera);
  }

  dispose() {
    this.unload();
    for (const used of [this.#blocks, this.#depth, this.#ground]) used.dispose();
    this.#renderer.dispose();
    // Browsers allow about 16 contexts, and otherwise free one only when they collect garbage.
    if (!this.lost) this.#renderer.forceContextLoss();
  }

  #hold(resource) {
    this.#held.push(resource);
    return resource;
  }

  /** The sun stands still, so its depth map is drawn once for each model. */
  #castShadows(geometry) {
    const camera = sunCamera(geometry.boundingSphere);
    const span = camera.right - camera.left;
    const side = Math.min(Math.ceil(span * SUN_TEXELS_PER_BLOCK), MAX_SUN_MAP);
    const target = this.#hold(depthTarget(side));
    this.#renderer.setRenderTarget(target);
    this.#renderer.render(new Mesh(geometry, this.#depth), camera);
    this.#renderer.setRenderTarget(null);
    const { sunMap, toSunMap, sunTexel, sunSpread } = this.#blocks.uniforms;
    sunMap.value = target.depthTexture;
    toSunMap.value = new Matrix4()
      .copy(camera.projectionMatrix)
      .multiply(camera.matrixWorldInverse);
    sunTexel.value = span / side;
    sunSpread.value = 0.6 / side;
  }

  #groundMesh(ground) {
    const { left, back, span, lift } = ground;
    this.#ground.uniforms.shade.value = this.#hold(shadeTexture(ground));
    const mesh = new Mesh(this.#hold(new PlaneGeometry().rotateX(-Math.PI / 2)), this.#ground);
    mesh.position.set(left + span / 2, -lift, back + span / 2);
    mesh.scale.setScalar(span);
    return mesh;
  }
}
