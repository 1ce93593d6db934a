// fxc DLL FILE PROFILE ENTRY: compiles HLSL with Microsoft's d3dcompiler_47.dll, as wgpu does.

#define COBJMACROS
#include <d3dcompiler.h>
#include <stdio.h>

int main(int count, char **arguments) {
    static char source[1 << 20];
    FILE *file = count == 5 ? fopen(arguments[2], "rb") : NULL;
    pD3DCompile compile = file ? (pD3DCompile)GetProcAddress(LoadLibraryA(arguments[1]), "D3DCompile") : NULL;
    if (!compile) {
        puts("cannot open the shader or the compiler");
        return 2;
    }
    ID3DBlob *code, *messages = NULL;
    HRESULT result = compile(source, fread(source, 1, sizeof source, file), arguments[2], NULL, NULL, arguments[4],
                             arguments[3], D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, &messages);
    if (FAILED(result) && messages) puts(ID3D10Blob_GetBufferPointer(messages));
    return FAILED(result);
}
