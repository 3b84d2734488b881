// Loads a model file that the user drops on the page or chooses.

import {codeOf, loadModel, messageOf} from './api.js';
import {button, byId, el, inputById, notice} from './dom.js';
import {bytes} from './format.js';
import {askForToken} from './token_form.js';

/**
 * The name that a models folder would give the file.
 * @param {File} file
 */
const modelName = (file) => file.name.replace(/(\.(gz|xz))?$/i, '').replace(/\.[^.]*$/, '');

/** @param {(name: string) => void} onLoaded */
export function setUpModelDrop(onLoaded) {
  const state = byId('upload-state');

  /**
   * @param {File} file
   * @param {boolean} replace
   */
  async function upload(file, replace = false) {
    const name = modelName(file);
    state.replaceChildren(el('p', {class: 'muted'}, `Loading ${file.name} (${bytes(file.size)})…`));
    try {
      const {warnings} = await loadModel(name, file, replace);
      state.replaceChildren(notice('good', `Loaded ${name}.`),
        ...warnings.map((warning) => notice('warning', warning)));
      onLoaded(name);
    } catch (error) {
      state.replaceChildren(notice('error', messageOf(error)));
      if (codeOf(error) === 'ALREADY_EXISTS') {
        state.replaceChildren(notice('warning', `The server already has a model named ${name}.`),
          button('Replace it', () => upload(file, true)));
      } else if (['PERMISSION_DENIED', 'UNAUTHENTICATED'].includes(codeOf(error))) {
        state.append(button('Enter a token', async () => {
          await askForToken('Loading a model needs the token for changes.');
          upload(file, replace);
        }));
      }
    }
  }

  const input = inputById('model-file');
  input.addEventListener('change', () => {
    if (input.files && input.files.length) upload(input.files[0]);
    input.value = ''; // so that choosing the same file again counts as a change
  });

  // The whole page takes a drop, which the browser would otherwise open in its place.
  const zone = byId('drop-zone');
  document.addEventListener('dragover', (event) => {
    if (!event.dataTransfer || !event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    zone.classList.add('over');
  });
  document.addEventListener('dragleave', () => zone.classList.remove('over'));
  document.addEventListener('drop', (event) => {
    zone.classList.remove('over');
    if (!event.dataTransfer || event.dataTransfer.files.length === 0) return;
    event.preventDefault();
    location.hash = 'ask';
    upload(event.dataTransfer.files[0]);
  });
}
