//! The metrics of a Spark executor, which have the same names in the REST API and in event logs.

use serde::{Deserialize, Serialize};
use yarn_sizing::sources::spark::Peaks;

/// In bytes. Spark writes 0 or -1 for a metric that it has not sampled.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct ExecutorMetrics {
    #[serde(rename = "JVMHeapMemory")]
    heap: i64,
    #[serde(rename = "JVMOffHeapMemory")]
    non_heap: i64,
    #[serde(rename = "DirectPoolMemory")]
    direct_buffers: i64,
    #[serde(rename = "OnHeapUnifiedMemory")]
    managed_on_heap: i64,
    #[serde(rename = "OnHeapStorageMemory")]
    storage_on_heap: i64,
    #[serde(rename = "OffHeapUnifiedMemory")]
    managed_off_heap: i64,
    #[serde(rename = "ProcessTreeJVMRSSMemory")]
    jvm_resident: i64,
    #[serde(rename = "ProcessTreePythonRSSMemory")]
    python_resident: i64,
    #[serde(rename = "ProcessTreeOtherRSSMemory")]
    other_resident: i64,
    #[serde(rename = "ProcessTreeJVMVMemory")]
    jvm_virtual: i64,
    #[serde(rename = "ProcessTreePythonVMemory")]
    python_virtual: i64,
    #[serde(rename = "ProcessTreeOtherVMemory")]
    other_virtual: i64,
}

impl ExecutorMetrics {
    pub fn peaks(&self) -> Peaks {
        let sum = |values: &[i64]| values.iter().fold(0_i64, |sum, value| sum.saturating_add((*value).max(0)));
        Peaks {
            heap: self.heap,
            jvm_non_heap: sum(&[self.non_heap, self.direct_buffers]),
            managed_on_heap: self.managed_on_heap,
            storage_on_heap: self.storage_on_heap,
            managed_off_heap: self.managed_off_heap,
            jvm_resident: self.jvm_resident,
            python_resident: self.python_resident,
            other_resident: self.other_resident,
            resident: sum(&[self.jvm_resident, self.python_resident, self.other_resident]),
            virtual_memory: sum(&[self.jvm_virtual, self.python_virtual, self.other_virtual]),
        }
    }
}
