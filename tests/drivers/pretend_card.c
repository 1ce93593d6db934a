// A Vulkan driver that is lavapipe underneath, but says that it is an NVIDIA card on PCI bus CARD_BUS.
//
// PRETEND_DRIVER   The driver's version.
// PRETEND_VENDOR   Another maker's number.
// PRETEND_FAULT    A constant that it miscompiles, by flipping the lowest bit.
// PRETEND_BESIDE   If set, it does that only in shaders that also hold this constant.
// PRETEND_FULL     While a file of this name exists, other programs have all of the memory.
// PRETEND_TRACE    If set, it prints a line for each dispatch, barrier and allocation.

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

static PFN_vkGetPhysicalDeviceProperties real_vkGetPhysicalDeviceProperties;
static PFN_vkGetPhysicalDeviceProperties2 real_vkGetPhysicalDeviceProperties2;
static PFN_vkGetPhysicalDeviceMemoryProperties2 real_vkGetPhysicalDeviceMemoryProperties2;
static PFN_vkEnumerateDeviceExtensionProperties real_vkEnumerateDeviceExtensionProperties;
static PFN_vkCreateDevice real_vkCreateDevice;
static PFN_vkGetDeviceProcAddr real_vkGetDeviceProcAddr;
static PFN_vkCreateShaderModule real_vkCreateShaderModule;
static PFN_vkCmdDispatch real_vkCmdDispatch;
static PFN_vkCmdPipelineBarrier real_vkCmdPipelineBarrier;
static PFN_vkAllocateMemory real_vkAllocateMemory;
static PFN_vkCreateBuffer real_vkCreateBuffer;

static const VkExtensionProperties ADDED[] = {{VK_EXT_MEMORY_BUDGET_EXTENSION_NAME, 1},
                                              {VK_EXT_PCI_BUS_INFO_EXTENSION_NAME, 2}};
enum { ADDED_COUNT = 2, MOST_EXTENSIONS = 512, NVIDIA = 0x10DE };
enum { SPIRV_HEADER_WORDS = 5, CONSTANT_OF_ONE_WORD = 4 << 16 | 43 };

static uint64_t setting(const char *name, uint64_t otherwise) {
    return getenv(name) ? strtoull(getenv(name), NULL, 0) : otherwise;
}

static void trace(const char *command) {
    if (getenv("PRETEND_TRACE")) fprintf(stderr, "%s\n", command);
}

static void *lavapipe(const char *symbol) { return dlsym(dlopen("libvulkan_lvp.so", RTLD_NOW), symbol); }

static void *in_chain(void *head, VkStructureType type) {
    VkBaseOutStructure *link = head;
    while (link && link->sType != type) link = link->pNext;
    return link;
}

static void our_vkGetPhysicalDeviceProperties(VkPhysicalDevice card, VkPhysicalDeviceProperties *about) {
    real_vkGetPhysicalDeviceProperties(card, about);
    about->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    about->vendorID = setting("PRETEND_VENDOR", NVIDIA);
    snprintf(about->deviceName, sizeof about->deviceName, "Pretend card %d", CARD_BUS);
}

static void our_vkGetPhysicalDeviceProperties2(VkPhysicalDevice card, VkPhysicalDeviceProperties2 *about) {
    real_vkGetPhysicalDeviceProperties2(card, about);
    our_vkGetPhysicalDeviceProperties(card, &about->properties);
    VkPhysicalDevicePCIBusInfoPropertiesEXT *bus =
        in_chain(about, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT);
    if (bus) bus->pciBus = CARD_BUS;
    VkPhysicalDeviceDriverProperties *driver = in_chain(about, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
    const char *version = getenv("PRETEND_DRIVER");
    if (driver && version) snprintf(driver->driverInfo, sizeof driver->driverInfo, "%s", version);
}

static void our_vkGetPhysicalDeviceMemoryProperties2(VkPhysicalDevice card, VkPhysicalDeviceMemoryProperties2 *memory) {
    real_vkGetPhysicalDeviceMemoryProperties2(card, memory);
    VkPhysicalDeviceMemoryBudgetPropertiesEXT *budget =
        in_chain(memory, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
    const char *full = getenv("PRETEND_FULL");
    for (uint32_t heap = 0; budget && heap < memory->memoryProperties.memoryHeapCount; heap++) {
        budget->heapBudget[heap] = 1ull << 36;
        budget->heapUsage[heap] = full && access(full, F_OK) == 0 ? 1ull << 36 : 0;
    }
}

static VkResult our_vkEnumerateDeviceExtensionProperties(VkPhysicalDevice card, const char *layer, uint32_t *count,
                                                         VkExtensionProperties *extensions) {
    VkResult result = real_vkEnumerateDeviceExtensionProperties(card, layer, count, extensions);
    if (extensions) memcpy(extensions + *count, ADDED, sizeof ADDED);
    *count += ADDED_COUNT;
    return result;
}

static VkResult our_vkCreateDevice(VkPhysicalDevice card, const VkDeviceCreateInfo *asked,
                                   const VkAllocationCallbacks *allocator, VkDevice *device) {
    const char *names[MOST_EXTENSIONS];
    VkDeviceCreateInfo info = *asked;
    info.ppEnabledExtensionNames = names;
    info.enabledExtensionCount = 0;
    for (uint32_t n = 0; n < asked->enabledExtensionCount; n++) {
        const char *name = asked->ppEnabledExtensionNames[n];
        if (strcmp(name, ADDED[0].extensionName) && strcmp(name, ADDED[1].extensionName))
            names[info.enabledExtensionCount++] = name;
    }
    return real_vkCreateDevice(card, &info, allocator, device);
}

static uint32_t *find_constant(uint32_t *code, size_t bytes, uint64_t value) {
    for (size_t at = SPIRV_HEADER_WORDS; at < bytes / 4; at += code[at] >> 16)
        if (code[at] == CONSTANT_OF_ONE_WORD && code[at + 3] == value) return &code[at + 3];
    return NULL;
}

static VkResult our_vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *asked,
                                         const VkAllocationCallbacks *allocator, VkShaderModule *module) {
    VkShaderModuleCreateInfo info = *asked;
    uint32_t *code = memcpy(malloc(info.codeSize), info.pCode, info.codeSize);
    uint64_t fault = setting("PRETEND_FAULT", UINT64_MAX);
    uint32_t *constant = find_constant(code, info.codeSize, fault);
    if (constant && find_constant(code, info.codeSize, setting("PRETEND_BESIDE", fault))) *constant ^= 1;
    info.pCode = code;
    VkResult result = real_vkCreateShaderModule(device, &info, allocator, module);
    free(code);
    return result;
}

static VkResult our_vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *asked,
                                     const VkAllocationCallbacks *allocator, VkDeviceMemory *memory) {
    trace("vkAllocateMemory");
    return real_vkAllocateMemory(device, asked, allocator, memory);
}

static VkResult our_vkCreateBuffer(VkDevice device, const VkBufferCreateInfo *asked,
                                   const VkAllocationCallbacks *allocator, VkBuffer *buffer) {
    trace("vkCreateBuffer");
    return real_vkCreateBuffer(device, asked, allocator, buffer);
}

static void our_vkCmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    trace("vkCmdDispatch");
    real_vkCmdDispatch(commands, x, y, z);
}

static void our_vkCmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
                                     VkDependencyFlags flags, uint32_t memory_count, const VkMemoryBarrier *memory,
                                     uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                                     const VkImageMemoryBarrier *images) {
    trace("vkCmdPipelineBarrier");
    real_vkCmdPipelineBarrier(commands, from, to, flags, memory_count, memory, buffer_count, buffers, image_count, images);
}

static PFN_vkVoidFunction our_vkGetDeviceProcAddr(VkDevice device, const char *name);

static PFN_vkVoidFunction ours_or(PFN_vkVoidFunction found, const char *name) {
#define REPLACE(function)                                                          \
    if (found && (!strcmp(name, #function) || !strcmp(name, #function "KHR"))) { \
        real_##function = (PFN_##function)found;                                   \
        return (PFN_vkVoidFunction)our_##function;                                 \
    }
    REPLACE(vkGetPhysicalDeviceProperties)
    REPLACE(vkGetPhysicalDeviceProperties2)
    REPLACE(vkGetPhysicalDeviceMemoryProperties2)
    REPLACE(vkEnumerateDeviceExtensionProperties)
    REPLACE(vkCreateDevice)
    REPLACE(vkGetDeviceProcAddr)
    REPLACE(vkCreateShaderModule)
    REPLACE(vkAllocateMemory)
    REPLACE(vkCreateBuffer)
    REPLACE(vkCmdDispatch)
    REPLACE(vkCmdPipelineBarrier)
    return found;
}

static PFN_vkVoidFunction our_vkGetDeviceProcAddr(VkDevice device, const char *name) {
    return ours_or(real_vkGetDeviceProcAddr(device, name), name);
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name) {
    return ours_or(((PFN_vkGetInstanceProcAddr)lavapipe("vk_icdGetInstanceProcAddr"))(instance, name), name);
}

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    return ((VkResult(*)(uint32_t *))lavapipe("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}
