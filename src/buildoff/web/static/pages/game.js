// One game by itself, from its round's page.

import { Cabinet } from "./cabinet.js";

const root = document.getElementById("game");
new Cabinet(root).insert(root.dataset.url);
