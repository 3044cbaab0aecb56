//! One kernel for each of the engine's stages, named as the stage is.

use core::arch::nvptx;
use umbel_engine::{Batch, Share, Stage};

macro_rules! kernels {
    ($($(#[$doc:meta])* $stage:ident $properties:tt = $work:expr;)*) => {$(
        /// # Safety
        /// As for [`Stage::run`], with every address in `batch` on the device.
        #[unsafe(no_mangle)]
        #[allow(non_snake_case)]
        pub unsafe extern "ptx-kernel" fn $stage<'a>(batch: &'a Batch<'a>, round: u32) {
            // SAFETY: the intrinsics only read special registers, and the host vouches for the rest.
            unsafe {
                let width = nvptx::_block_dim_x();
                let index = nvptx::_block_idx_x() * width + nvptx::_thread_idx_x();
                Stage::$stage.run(batch, round, Share { index, of: nvptx::_grid_dim_x() * width });
            }
        }
    )*};
}

umbel_engine::list_stages!(kernels);
