// What `npm run vendor` keeps of three.js. The viewer can import only the names listed here.
export {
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
  PerspectiveCamera,
  PlaneGeometry,
  RawShaderMaterial,
  RedFormat,
  Scene,
  Sphere,
  Spherical,
  Vector3,
  WebGLRenderer,
  WebGLRenderTarget,
} from "three";
export { OrbitControls } from "three/addons/controls/OrbitControls.js";
