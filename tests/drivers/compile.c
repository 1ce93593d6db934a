// compile FILE.spv ENTRY [BINDING:DESCRIPTOR_TYPE]...: has the first Vulkan driver compile a compute shader.
// It needs so little of a device that Mesa's stand-in for a missing AMD card will do, which wgpu cannot open.

#include <stdio.h>
#include <vulkan/vulkan.h>

#define MUST(call) \
    if ((call) < VK_SUCCESS) return fputs(#call " failed\n", stderr), 1

int main(int count, char **arguments) {
    static uint32_t code[1 << 18];
    size_t bytes = fread(code, 1, sizeof code, fopen(arguments[1], "rb"));
    VkDescriptorSetLayoutBinding bindings[32];
    for (int n = 3; n < count; n++) {
        unsigned number, type;
        sscanf(arguments[n], "%u:%u", &number, &type);
        bindings[n - 3] = (VkDescriptorSetLayoutBinding){number, type, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    }

    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkInstance instance;
    MUST(vkCreateInstance(&instance_info, NULL, &instance));
    VkPhysicalDevice card;
    MUST(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &card));
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device_info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queue,
                                      .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.robustBufferAccess = 1}};
    VkDevice device;
    MUST(vkCreateDevice(card, &device_info, NULL, &device));

    VkDescriptorSetLayoutCreateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .bindingCount = count - 3, .pBindings = bindings};
    VkDescriptorSetLayout set;
    MUST(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set));
    VkPipelineLayoutCreateInfo layout_info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                              .pSetLayouts = &set};
    VkShaderModuleCreateInfo module_info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = bytes, .pCode = code};
    VkComputePipelineCreateInfo pipeline_info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = arguments[2]}};
    MUST(vkCreatePipelineLayout(device, &layout_info, NULL, &pipeline_info.layout));
    MUST(vkCreateShaderModule(device, &module_info, NULL, &pipeline_info.stage.module));
    VkPipeline pipeline;
    MUST(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &pipeline_info, NULL, &pipeline));
}
