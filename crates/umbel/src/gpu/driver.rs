//! The CUDA driver, which is loaded at run time: a context, streams, and two kinds of memory.

use crate::pipeline::Failure;
use cudarc::driver::sys::{self, CUdevice_attribute, CUresult};
use cudarc::driver::{DriverError, result};
use parking_lot::Mutex;
use std::ffi::{CString, c_void};
use std::sync::{Arc, Weak};
use umbel_engine::Stage;

const PTX: &str = concat!(include_str!("kernels.ptx"), "\0");
/// CUDA 11.0, the first version to read this PTX and to have every call made here.
const MIN_DRIVER_VERSION: i32 = 11_000;
/// Left alone, the compiler gives the rare paths so many registers that few threads fit.
const MAX_REGISTERS: usize = 128;
const MIN_COMPUTE_CAPABILITY: (i32, i32) = (7, 5);

impl From<DriverError> for Failure {
    fn from(error: DriverError) -> Self {
        Self::Device(match error.0 {
            CUresult::CUDA_ERROR_NO_DEVICE => "no NVIDIA GPU was found".to_owned(),
            CUresult::CUDA_ERROR_STUB_LIBRARY => {
                "no NVIDIA driver was found, only a stub of its library".to_owned()
            }
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => {
                "there is too little free GPU memory or pinned host memory".to_owned()
            }
            CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION => {
                "the NVIDIA driver is too old for Umbel's kernels".to_owned()
            }
            code => format!("the GPU failed with {code:?}"),
        })
    }
}

/// The first GPU's primary context, with the kernels loaded.
pub(super) struct Context {
    device: sys::CUdevice,
    handle: sys::CUcontext,
    module: Option<sys::CUmodule>,
    /// In the order of `Stage::ALL`.
    kernels: Vec<sys::CUfunction>,
    pub n_multiprocessors: usize,
}

// SAFETY: the driver's handles may be used from any thread that has bound the context.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    /// The context of this process. Parsers that are alive at one time share it.
    pub fn shared() -> Result<Arc<Self>, Failure> {
        static CURRENT: Mutex<Weak<Context>> = Mutex::new(Weak::new());
        let mut current = CURRENT.lock();
        let context = current.upgrade().map_or_else(|| Self::open().map(Arc::new), Ok)?;
        *current = Arc::downgrade(&context);
        context.bind()?;
        Ok(context)
    }

    fn open() -> Result<Self, Failure> {
        // SAFETY: the library is checked for first, and every handle comes from the call before.
        unsafe {
            if !sys::is_culib_present() {
                return Err(Failure::Device(
                    "no NVIDIA driver was found, so there is no GPU to use".into(),
                ));
            }
            let mut version = 0;
            sys::cuDriverGetVersion(&raw mut version).result()?;
            if version < MIN_DRIVER_VERSION {
                let (major, minor) = (version / 1000, version % 1000 / 10);
                return Err(Failure::Device(format!(
                    "the NVIDIA driver is too old: it has CUDA {major}.{minor}, and Umbel needs 11.0"
                )));
            }
            result::init()?;
            let device = result::device::get(0)?;
            let attribute = |attribute| result::device::get_attribute(device, attribute);
            let major =
                attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
            let minor =
                attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
            if (major, minor) < MIN_COMPUTE_CAPABILITY {
                return Err(Failure::Device(format!(
                    "the GPU is too old: it has compute capability {major}.{minor}, and Umbel needs 7.5"
                )));
            }
            let n_multiprocessors =
                attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize;
            let handle = result::primary_ctx::retain(device)?;
            let mut this =
                Self { device, handle, module: None, kernels: Vec::new(), n_multiprocessors };
            this.bind()?;
            let mut module = std::ptr::null_mut();
            let mut option = sys::CUjit_option::CU_JIT_MAX_REGISTERS;
            let mut value = std::ptr::without_provenance_mut(MAX_REGISTERS);
            sys::cuModuleLoadDataEx(
                &raw mut module,
                PTX.as_ptr().cast(),
                1,
                &raw mut option,
                &raw mut value,
            )
            .result()?;
            this.module = Some(module);
            for stage in Stage::ALL {
                let name = CString::new(format!("{stage:?}")).unwrap_or_default();
                this.kernels.push(result::module::get_function(module, name)?);
            }
            Ok(this)
        }
    }

    /// Makes this the calling thread's context.
    pub fn bind(&self) -> Result<(), Failure> {
        // SAFETY: the handle is retained until drop.
        Ok(unsafe { result::ctx::set_current(self.handle) }?)
    }

    pub fn free_bytes(&self) -> Result<usize, Failure> {
        Ok(result::mem_get_info()?.0)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        _ = self.bind();
        // SAFETY: everything that uses the module or the context holds an `Arc` of this.
        unsafe {
            self.module.map(|module| result::module::unload(module));
            _ = result::primary_ctx::release(self.device);
        }
    }
}

/// A queue of copies and kernels. The calling thread must have bound the context.
pub(super) struct Stream {
    context: Arc<Context>,
    handle: sys::CUstream,
    /// Waiting for this puts the thread to sleep, where waiting for the stream would spin on a core
    /// that could be staging text.
    event: sys::CUevent,
}

// SAFETY: a stream may be used from any thread that has bound its context.
unsafe impl Send for Stream {}
// SAFETY: as above.
unsafe impl Sync for Stream {}

impl Stream {
    pub fn new(context: &Arc<Context>) -> Result<Self, Failure> {
        Ok(Self {
            context: context.clone(),
            handle: result::stream::create(result::stream::StreamKind::NonBlocking)?,
            event: result::event::create(sys::CUevent_flags::CU_EVENT_BLOCKING_SYNC)?,
        })
    }

    pub fn wait(&self) -> Result<(), Failure> {
        // SAFETY: the handles live until drop.
        unsafe {
            if sys::cuStreamQuery(self.handle) != CUresult::CUDA_SUCCESS {
                result::event::record(self.event, self.handle)?;
                result::event::synchronize(self.event)?;
            }
        }
        Ok(())
    }

    /// # Safety
    /// Both ranges must be valid. Ordinary memory has been read when this returns, but pinned
    /// memory must stay as it is until the stream has been waited for.
    pub unsafe fn write(
        &self,
        address: usize,
        source: *const u8,
        len: usize,
    ) -> Result<(), Failure> {
        if len > 0 {
            // SAFETY: the caller vouches for the ranges.
            unsafe { sys::cuMemcpyHtoDAsync_v2(address as u64, source.cast(), len, self.handle) }
                .result()?;
        }
        Ok(())
    }

    /// # Safety
    /// Both ranges must be valid, and the target unused, until the stream has been waited for.
    pub unsafe fn read(&self, address: usize, target: *mut u8, len: usize) -> Result<(), Failure> {
        if len > 0 {
            // SAFETY: the caller vouches for the ranges.
            unsafe { sys::cuMemcpyDtoHAsync_v2(target.cast(), address as u64, len, self.handle) }
                .result()?;
        }
        Ok(())
    }

    /// # Safety
    /// Both ranges must be valid device memory until the stream has been waited for.
    pub unsafe fn copy(&self, to: usize, from: usize, len: usize) -> Result<(), Failure> {
        if len > 0 {
            // SAFETY: the caller vouches for the ranges.
            unsafe { sys::cuMemcpyDtoDAsync_v2(to as u64, from as u64, len, self.handle) }
                .result()?;
        }
        Ok(())
    }

    /// # Safety
    /// As for [`Stage::run`], with the batch at `address` on the device.
    pub unsafe fn launch(
        &self,
        stage: Stage,
        mut round: u32,
        mut address: usize,
        [n_blocks, block_threads, shared_bytes]: [u32; 3],
    ) -> Result<(), Failure> {
        let mut arguments: [*mut c_void; 2] = [(&raw mut address).cast(), (&raw mut round).cast()];
        let kernel = self.context.kernels[stage as usize];
        // SAFETY: every kernel takes these two arguments, and the caller vouches for the batch.
        Ok(unsafe {
            result::launch_kernel(
                kernel,
                (n_blocks, 1, 1),
                (block_threads, 1, 1),
                shared_bytes,
                self.handle,
                &mut arguments,
            )
        }?)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        _ = self.context.bind();
        // SAFETY: the handles are not used again. Queued work still finishes.
        _ = unsafe { (result::event::destroy(self.event), result::stream::destroy(self.handle)) };
    }
}

/// Device memory that grows on demand.
pub(crate) struct DeviceBuffer {
    context: Arc<Context>,
    address: usize,
    len: usize,
}

impl DeviceBuffer {
    pub(super) fn new(context: &Arc<Context>) -> Self {
        Self { context: context.clone(), address: 0, len: 0 }
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The address of at least `len` bytes. Growing loses the contents.
    pub fn reserve(&mut self, len: usize) -> Result<usize, Failure> {
        if len > self.len {
            *self = Self::new(&self.context);
            // Freeing stalls the whole device, so leave room for the next batch to be larger.
            let len = (len + len / 8).max(4096);
            // SAFETY: the memory is only reached through its address, by the kernels and copies.
            (self.address, self.len) = (unsafe { result::malloc_sync(len) }? as usize, len);
        }
        Ok(self.address)
    }
}

impl Drop for DeviceBuffer {
    fn drop(&mut self) {
        if self.len > 0 && self.context.bind().is_ok() {
            // SAFETY: the memory is this buffer's, and the driver first waits for work that uses it.
            _ = unsafe { result::free_sync(self.address as u64) };
        }
    }
}

/// Host memory that the device copies to and from at full speed.
pub(crate) struct Pinned {
    context: Arc<Context>,
    map: memmap2::MmapMut,
}

impl Pinned {
    /// Pins `map`. Huge pages that are already there pin several times faster than the driver's own.
    pub(super) fn new(context: &Arc<Context>, mut map: memmap2::MmapMut) -> Result<Self, Failure> {
        // SAFETY: the mapping stays until it is unregistered in drop.
        unsafe { sys::cuMemHostRegister_v2(map.as_mut_ptr().cast(), map.len(), 0) }.result()?;
        Ok(Self { context: context.clone(), map })
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.map
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.map
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        _ = self.context.bind();
        // SAFETY: the mapping was registered, and no copy is under way.
        _ = unsafe { sys::cuMemHostUnregister(self.map.as_mut_ptr().cast()) };
    }
}
